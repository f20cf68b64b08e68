- name: List the services
  service_facts:

- name: Stop firewalld where there is one
  service:
    name: firewalld
    state: stopped
  when: "'firewalld.service' in ansible_facts.services"
