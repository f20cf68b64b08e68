# case: { real_host: true, twins: true }
# Ansible needs python3-apt on the host to record this.
- hosts: all
  gather_facts: false
  ignore_errors: true
  vars:
    repository: '{{ sandbox }}/repository'
  pre_tasks:
    - { name: A folder, file: { path: '{{ repository }}', state: directory, mode: '0755' } }
    - { name: A repository, script: 'make-packages.sh chdir={{ repository }}' }
- hosts: all
  gather_facts: false
  ignore_errors: true
  environment: { APT_CONFIG: '{{ sandbox }}/repository/apt.conf' }
  vars:
    list: dpkg-query --show 'compared-*'
  tasks:
    - { name: Refresh, apt: { update_cache: true } }
    - { name: Fresh enough, apt: { cache_valid_time: 3600 } }
    - { name: A version, apt: { name: compared-tool=1.* } }
    - { name: Installed, package: { name: [compared-tool, compared-base], state: present } }
    - { name: The old one, command: '{{ list }}' }
    - { name: Latest, apt: { pkg: compared-tool, state: latest } }
    - { name: Latest already, apt: { name: compared-tool, state: latest } }
    - { name: No downgrade, apt: { name: compared-tool=1.0 } }
    - { name: The new one, command: '{{ list }}' }
    - { name: Downgrade, apt: { name: compared-tool=1.0, allow_downgrade: true } }
    - { name: Unknown, apt: { name: compared-none } }
    - { name: Remove, package: { name: compared-tool, state: absent } }
    - { name: Removed, apt: { name: 'compared-tool,compared-none', state: absent } }
    - { name: Only an upgrade, apt: { name: compared-tool, only_upgrade: true } }
    - { name: A file, apt: { deb: '{{ sandbox }}/repository/compared-tool_2.0.deb' } }
    - { name: The file again, apt: { deb: '{{ sandbox }}/repository/compared-tool_2.0.deb' } }
    - { name: Purge, apt: { name: 'compared-*', state: absent, purge: true } }
    - { name: None left, shell: '{{ list }} 2>/dev/null | grep -c "[0-9]"' }
  post_tasks:
    - { name: Clean up, shell: 'rm -r {{ sandbox }}/repository /var/lib/apt/lists/*repository*' }
