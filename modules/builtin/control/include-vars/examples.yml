- name: Load the package names of this distribution
  include_vars: '{{ ansible_os_family }}.yml'

- name: Load every file about registries into one variable
  include_vars:
    dir: registries
    name: registries
