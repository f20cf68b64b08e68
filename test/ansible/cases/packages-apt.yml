# case: { packages: [python3-apt, gnupg, apt-utils], twins: true }
- hosts: all
  gather_facts: false
  ignore_errors: true
  vars:
    site: http://127.0.0.1:8099
  pre_tasks:
    - { name: A repository, script: make-debs.sh }
    - name: Only that
      shell: |
        rm -f /etc/apt/sources.list.d/*
        printf '%s [signed-by=/srv/debs/key.asc] {{ site }} ./\n' deb deb-src >/etc/apt/sources.list
        echo 'APT::Build-Essential { dpkg; }; APT::Keep-Downloaded-Packages true;' >/etc/apt/apt.conf.d/zz-made
        apt-get clean && apt-get -qq update
  tasks:
    - { name: Nothing, apt: { update_cache: false } }
    - { name: Not there to hold, dpkg_selections: { name: made-tool, selection: hold } }
    - { name: A version, package: { name: made-tool=1.0, install_recommends: false } }
    - { name: Hold, dpkg_selections: { name: made-tool, selection: hold } }
    - { name: Held, dpkg_selections: { name: made-tool, selection: hold } }
    - { name: Not while held, apt: { name: made-tool, state: latest } }
    - { name: The highest match, package: { name: made-tool=1.*, allow_change_held_packages: true } }
    - { name: Lifted by apt, dpkg_selections: { name: made-tool, selection: install } }
    - { name: High enough, apt: { name: made-tool>=1.0 } }
    - { name: Too high, apt: { name: made-tool>=3 } }
    - { name: At least, apt: { name: made-tool>=1.2 } }
    - { name: No removal, apt: { name: made-rival, fail_on_autoremove: true } }
    - { name: Upgraded, apt: { upgrade: dist } }
    - { name: Remove, apt: { name: made-tool, state: absent } }
    - { name: Autoremove, apt: { autoremove: true } }
    - { name: For building, apt: { name: made-source, state: build-dep } }
    - { name: A policy, apt: { name: 'made-dae*', policy_rc_d: 101 } }
    - { name: The policy seen, shell: 'cat /srv/policy-seen; cat /usr/sbin/policy-rc.d 2>&1' }
    - { name: Purge, apt: { name: [made-base, made-daemon], state: absent, purge: true } }
    - { name: A URL, apt: { deb: '{{ site }}/made-tool_1.0.deb' } }
    - { name: The URL again, apt: { deb: '{{ site }}/made-tool_1.0.deb' } }
    - { name: Not a package, apt: { deb: '{{ site }}/key.asc' } }
    - { name: Break it, shell: dpkg --force-depends --remove made-base >/dev/null 2>&1 }
    - { name: Fixed, apt: { name: made-base, state: fixed } }
    - {
        name: A dependency,
        shell: apt-mark auto made-base >/dev/null; cp /srv/debs/made-tool_1.0.deb /var/cache/apt/archives/made-tool_0.9_all.deb,
      }
    - { name: Now wanted, apt: { name: made-base } }
    - { name: Marked, command: apt-mark showmanual made-base }
    - { name: Autoclean, apt: { autoclean: true } }
    - { name: Nothing to clean, apt: { autoclean: true, autoremove: true } }
    - { name: Clean, apt: { clean: true } }
  post_tasks:
    - { name: Facts, package_facts: {}, no_log: true }
    - { name: A fact, debug: { msg: "{{ ansible_facts.packages['made-tool'] + packages['made-base'] }}" } }
    - name: As many as dpkg has
      command: sh -c 'test $(dpkg --list | grep -c ^.i) = $COUNT'
      environment: { COUNT: '{{ packages | length }}' }
