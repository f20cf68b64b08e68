- name: Remove the proxy variables from the control planes, one at a time
  proxy_in_static_pods:
    mode: purge
  throttle: 1
