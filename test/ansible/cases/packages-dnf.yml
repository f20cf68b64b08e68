# case: { packages: [dnf, python3-dnf, python3-rpm, rpm, createrepo-c, gnupg], twins: true }
- hosts: all
  gather_facts: false
  ignore_errors: true
  module_defaults:
    dnf: { use_backend: dnf4 }
  vars:
    site: http://127.0.0.1:8098
  pre_tasks:
    - { name: A repository, script: make-rpms.sh }
    - {
        name: Its fingerprint,
        shell: "gpg --show-keys --with-colons /srv/rpms/key.asc 2>/dev/null | awk -F: '/^fpr/ { print $10 }'",
        register: key,
        no_log: true,
      }
    - name: Its file
      yum_repository:
        { name: made, description: Made, baseurl: '{{ site }}/repo', gpgkey: '{{ site }}/key.asc', exclude: made-rival }
  tasks:
    - { name: Another key, rpm_key: { key: /srv/rpms/key.asc, fingerprint: 0123 ABCD } }
    - { name: A key, rpm_key: { key: '{{ site }}/key.asc', fingerprint: '{{ key.stdout | lower }}' } }
    - { name: The key again, rpm_key: { key: /srv/rpms/key.asc } }
    - { name: Remove the key, rpm_key: { key: '0x{{ key.stdout[-8:] }}', state: absent } }
    - { name: Only an id, rpm_key: { key: '{{ key.stdout[-16:] }}' } }
    - { name: Refresh, dnf: { update_cache: true } }
    - { name: A capability, dnf: { name: made-feature >= 2 } }
    - { name: A version, dnf: { name: made-tool-1.0 } }
    - { name: Installed, dnf: { name: 'made-tool,made-base.noarch,made-feature,made-feature > 2' } }
    - { name: An epoch, dnf: { name: 'made-other-2:1.0', install_weak_deps: false } }
    - { name: Updates, dnf: { list: updates } }
    - { name: Security, dnf: { name: '*', state: latest, security: true } }
    - { name: Excluded, dnf: { name: '*', state: latest, exclude: made-other } }
  # dnf is slow to start, so these have no twins.
  post_tasks:
    - { name: Only upgrades, dnf: { name: [made-other, made-extra], state: latest, update_only: true } }
    - { name: No downgrade, dnf: { name: made-tool-1.0 } }
    - { name: Downgrade, dnf: { name: made-tool-1.0, allow_downgrade: true } }
    - { name: Latest, dnf: { name: made-tool, state: latest } }
    - { name: Unknown, dnf: { name: made-none } }
    - { name: Skipped, dnf: { name: made-none, skip_broken: true } }
    - { name: Disabled, dnf: { name: made-extra, disablerepo: '*' } }
    - { name: In the way, dnf: { name: made-rival, disable_excludes: made } }
    - { name: Erasing, dnf: { name: made-rival, disable_excludes: all, allowerasing: true } }
    - { name: Download, dnf: { name: made-extra, download_only: true, download_dir: /srv/downloads } }
    - { name: Downloaded, command: ls /srv/downloads }
    - { name: A group, dnf: { name: '@Made Things' } }
    - { name: The group again, dnf: { name: '@made', state: latest } }
    - { name: No group, dnf: { name: '@made', state: absent } }
    - { name: A file, dnf: { name: /srv/rpms/repo/made-extra-1.0.rpm } }
    - { name: A URL, dnf: { name: '{{ site }}/loose/made-loose-1.0.rpm' } }
    - { name: An heir, dnf: { name: made-hei* } }
    - { name: Unsigned, dnf: { name: /srv/rpms/loose/made-unsigned-1.0.rpm } }
    - { name: Unchecked, dnf: { name: /srv/rpms/loose/made-unsigned-1.0.rpm, disable_gpg_check: true } }
    - { name: Remove, dnf: { name: [made-rival, made-none], state: absent, disable_excludes: all } }
    - { name: A dependency, shell: '(dnf -y install made-tool && dnf mark remove made-base) >/dev/null 2>&1' }
    - { name: It stays, dnf: { name: made-tool, state: removed } }
    - { name: Autoremove, dnf: { autoremove: true } }
    - { name: Repositories, dnf: { list: repos } }
    - { name: By name, dnf: { list: made-other } }
    - { name: Facts, package_facts: { manager: dnf }, no_log: true }
    - {
        name: The facts,
        debug: { msg: "{{ packages | dict2items | rejectattr('key', '==', 'gpg-pubkey') | items2dict }}" },
      }
