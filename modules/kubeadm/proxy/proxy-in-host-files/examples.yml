- name: Report the files that set a proxy, and edit none
  proxy_in_host_files:

- name: Move kubelet, the container runtime and login shells to a new proxy
  proxy_in_host_files:
    scope: all
    url: http://proxy.example:3128
    no_proxy: '{{ exempt.no_proxy }}'
