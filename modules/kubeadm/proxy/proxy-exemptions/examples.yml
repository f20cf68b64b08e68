- name: List the destinations that must not go through the proxy
  proxy_exemptions:
  register: exempt
