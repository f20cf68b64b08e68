# case: { real_host: true }
# The values are those of the lab's image. What differs from host to host is compared with what the host itself says.
- hosts: all
  tasks:
    - name: The image
      debug:
        msg:
          - '{{ ansible_distribution }}'
          - '{{ ansible_distribution_major_version }}'
          - '{{ ansible_distribution_release }}'
          - '{{ ansible_os_family }}'
          - '{{ ansible_pkg_mgr }}'
          - '{{ ansible_service_mgr }}'
          - '{{ ansible_user_id }}'
          - '{{ ansible_user_dir }}'
          - '{{ ansible_user_shell }}'
          - '{{ ansible_env.HOME }}'
          - '{{ ansible_selinux }}'
          - '{{ ansible_fips }}'
          - '{{ ansible_lo.ipv4.netmask }}'
          - '{{ ansible_default_ipv4.gateway }}'
          - '{{ ansible_default_ipv4.network }}'
          - '{{ ansible_default_ipv4.prefix }}'
          - '{{ ansible_default_ipv4.type }}'
    - name: Ask the host
      # Two dates, since midnight may have passed since the facts were gathered.
      shell: hostname; cat /etc/machine-id /etc/debian_version; uname -m; nproc --all; date +%F; date -d -5min +%F
      register: said
      no_log: true
    - name: The host
      debug:
        msg:
          - '{{ ansible_hostname == said.stdout_lines[0] }}'
          - '{{ ansible_machine_id == said.stdout_lines[1] }}'
          - '{{ ansible_distribution_version == said.stdout_lines[2] }}'
          - '{{ ansible_architecture == said.stdout_lines[3] }}'
          - '{{ ansible_processor_vcpus == said.stdout_lines[4] | int }}'
          - '{{ ansible_date_time.date in said.stdout_lines[5:] }}'
          - '{{ ansible_default_ipv4.address == ansible_host }}'
          - '{{ ansible_host in ansible_all_ipv4_addresses }}'
          - '{{ ansible_facts[ansible_default_ipv4.interface].ipv4.address == ansible_host }}'
          - '{{ ansible_memtotal_mb == ansible_memory_mb.real.total > 100 }}'
