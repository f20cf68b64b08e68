- name: Pull the images side by side
  command: crictl pull {{ item }}
  loop: [registry.k8s.io/pause:3.10, registry.k8s.io/coredns/coredns:v1.12.0]
  async: 600
  poll: 0
  register: pulls

- name: Wait for all of them
  async_status:
    jid: '{{ item.ansible_job_id }}'
  loop: '{{ pulls.results }}'
  register: pull
  until: pull is finished
  retries: 120
