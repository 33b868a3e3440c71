"""Records as Twitter's stream gave them."""

POINT = {"lat": 27.71, "lon": 85.32}


def tweet(id, text="Bridge is down", author="1"):
    point = {"type": "Point", "coordinates": [POINT["lon"], POINT["lat"]]}
    place = {"full_name": "Lalitpur, Nepal"}
    user = {"id_str": author, "screen_name": "someone"}
    return {"id_str": id, "text": text, "user": user, "coordinates": point, "place": place}


def deletion(id):
    return {"delete": {"status": {"id_str": id, "user_id_str": "1"}}}


def scrub(up_to, author="1"):
    return {"scrub_geo": {"user_id_str": author, "up_to_status_id_str": up_to}}


def stream(count=3000):
    """Few distinct texts, so that the time goes on writing. Notices come before and after their posts."""
    for n in range(1, count + 1):
        yield tweet(str(n), f"Ward {n % 20} needs water and tents", author=str(n % 50))
        if n % 400 == 0:
            yield from (deletion(str(n // 2 + 1)), deletion(str(n + 350)), scrub(str(n + 100), str(n // 400)))
