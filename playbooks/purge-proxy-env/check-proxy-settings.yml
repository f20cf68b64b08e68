- name: Check the proxy's URL
  assert:
    that:
      - proxy_url is undefined or proxy_url is match('(https?|socks5h?)://.')
      - proxy_url is undefined or proxy_mode | default('update') != 'purge'
    fail_msg: proxy_url must be a whole URL, and cannot be combined with proxy_mode=purge.
    quiet: true
  run_once: true

# The hosts' own files can be purged without a control plane.
- import_role: { name: preflight }
  vars:
    preflight_required_group: >-
      {{ '' if proxy_scope == 'all' and proxy_mode | default('purge') == 'purge' and proxy_url is undefined
         else 'nodemend_control_planes' }}

# `serial` cannot read a variable that the inventory sets, but it can read the groups.
- name: List the hosts whose services may be restarted
  group_by:
    key: proxy_scope_all
  when: proxy_scope == 'all'
  changed_when: false

- name: List the destinations inside the cluster
  proxy_exemptions:
  register: proxy_exempt

- name: Merge what the hosts know into one no_proxy
  set_fact:
    proxy_no_proxy: >-
      {{ (groups.nodemend_control_planes | default([]) + groups.nodemend_workers | default([]))
         | map('extract', hostvars, ['proxy_exempt', 'no_proxy']) | flatten | unique | list }}
  run_once: true

- name: Check that etcd keeps its quorum while each member restarts
  proxy_in_static_pods:
    mode: '{{ proxy_mode | default(omit) }}'
    url: '{{ proxy_url | default(omit) }}'
    no_proxy: '{{ proxy_no_proxy }}'
    preflight: true
