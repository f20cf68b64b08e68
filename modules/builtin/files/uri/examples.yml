- name: Wait until kubelet says that it is healthy
  uri:
    url: http://127.0.0.1:10248/healthz
  register: health
  until: health.status == 200
  retries: 12
  delay: 5
