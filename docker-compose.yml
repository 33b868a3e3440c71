# Elasticsearch and Kibana for one machine. Copy .env.example to .env, fill it in, and run
#   docker compose up -d --wait
# There is no TLS, so both ports are on loopback only.
name: crisisrank

services:
  elasticsearch:
    image: docker.elastic.co/elasticsearch/elasticsearch:${STACK_VERSION:-9.2.0}
    environment:
      ELASTIC_PASSWORD: ${ELASTIC_PASSWORD:?copy .env.example to .env and choose the passwords}
      ES_JAVA_OPTS: -Xms${ELASTICSEARCH_HEAP:-1g} -Xmx${ELASTICSEARCH_HEAP:-1g}
      discovery.type: single-node
      xpack.license.self_generated.type: basic
      xpack.security.enabled: "true"
      xpack.security.http.ssl.enabled: "false"
    ports:
      - 127.0.0.1:${ELASTICSEARCH_PORT:-9200}:9200
    volumes:
      - posts:/usr/share/elasticsearch/data
    healthcheck:
      test:
        - CMD-SHELL
        - curl -fs -u "elastic:$$ELASTIC_PASSWORD" "http://localhost:9200/_cluster/health?wait_for_status=yellow&timeout=5s"
      interval: 5s
      timeout: 10s
      retries: 60
    restart: unless-stopped

  # Kibana may not log in as `elastic`, and its own user has no password until this sets one.
  kibana-password:
    image: docker.elastic.co/elasticsearch/elasticsearch:${STACK_VERSION:-9.2.0}
    depends_on:
      elasticsearch:
        condition: service_healthy
    environment:
      ELASTIC_PASSWORD: ${ELASTIC_PASSWORD:?copy .env.example to .env and choose the passwords}
      KIBANA_PASSWORD: ${KIBANA_PASSWORD:?copy .env.example to .env and choose the passwords}
    entrypoint:
      - bash
      - -c
      - >-
        curl -fsS --retry 20 -u "elastic:$$ELASTIC_PASSWORD" -H "Content-Type: application/json"
        -d "{\"password\": \"$$KIBANA_PASSWORD\"}"
        http://elasticsearch:9200/_security/user/kibana_system/_password

  kibana:
    image: docker.elastic.co/kibana/kibana:${STACK_VERSION:-9.2.0}
    depends_on:
      kibana-password:
        condition: service_completed_successfully
    environment:
      ELASTICSEARCH_HOSTS: http://elasticsearch:9200
      ELASTICSEARCH_USERNAME: kibana_system
      ELASTICSEARCH_PASSWORD: ${KIBANA_PASSWORD:?copy .env.example to .env and choose the passwords}
      TELEMETRY_OPTIN: "false"
    ports:
      - 127.0.0.1:${KIBANA_PORT:-5601}:5601
    healthcheck:
      test: [CMD-SHELL, "curl -fs http://localhost:5601/api/status"]
      interval: 5s
      timeout: 10s
      retries: 120
    restart: unless-stopped

volumes:
  posts:
