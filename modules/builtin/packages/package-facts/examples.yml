- name: List the installed packages
  package_facts:

- name: Show the version of kubelet
  debug:
    msg: '{{ ansible_facts.packages.kubelet[0].version }}'
