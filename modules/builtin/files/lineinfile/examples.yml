- name: Set kubelet's pod limit
  lineinfile:
    path: /var/lib/kubelet/config.yaml
    regexp: '^maxPods:'
    line: 'maxPods: 200'

- name: Remove a retired node from /etc/hosts
  lineinfile:
    path: /etc/hosts
    regexp: '\sw3$'
    state: absent
