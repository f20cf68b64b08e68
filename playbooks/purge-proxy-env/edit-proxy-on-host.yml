- name: Edit the files of services and login shells
  proxy_in_host_files:
    scope: '{{ proxy_scope }}'
    mode: '{{ proxy_mode | default(omit) }}'
    url: '{{ proxy_url | default(omit) }}'
    no_proxy: '{{ proxy_no_proxy }}'

- name: Edit the static pods and wait for their new processes
  proxy_in_static_pods:
    mode: '{{ proxy_mode | default(omit) }}'
    url: '{{ proxy_url | default(omit) }}'
    no_proxy: '{{ proxy_no_proxy }}'
