# case: { packages: [python3-apt, python3-debian, gnupg, apt-utils], twins: true }
- hosts: all
  gather_facts: false
  ignore_errors: true
  environment: { APT_CONFIG: /srv/apt.conf }
  vars:
    site: http://127.0.0.1:8099
    line: deb [signed-by=/srv/debs/key.asc]  http://127.0.0.1:8099/ ./
    stable: /usr/share/keyrings/debian-archive-bookworm-stable.gpg
    automatic: /usr/share/keyrings/debian-archive-bookworm-automatic.gpg
  pre_tasks:
    - name: Settings in the sandbox
      shell: |
        echo 'Dir::Etc "{{ sandbox }}";' >/srv/apt.conf
        cd {{ sandbox }} && mkdir sources.list.d trusted.gpg.d apt.conf.d preferences.d repos
        printf '## Ours\n#deb-src  http://127.0.0.1:8099/ ./ #why\n\n' >sources.list
        printf '# Ours\n[kept]\nName=Kept\nbaseurl=http://a/\n  http://b/\n\n[tools]\nname: Old\n' >repos/shared.repo
    - { name: A repository, script: make-debs.sh }
  tasks:
    - { name: A line, apt_repository: { repo: '{{ line }} # dropped', mode: '0600' } }
    - { name: The line again, apt_repository: { repo: '{{ line }}', filename: elsewhere } }
    - { name: Its lists, command: apt-cache pkgnames made-tool }
    - { name: Unreachable, apt_repository: { repo: 'deb http://127.0.0.1:1/ a b', update_cache_retries: 1 } }
    - { name: Enable, apt_repository: { repo: 'deb-src http://127.0.0.1:8099/ ./', update_cache: false } }
    - { name: Named, apt_repository: { repo: 'deb http://u:hidden@a/b c d', filename: named, update_cache: false } }
    - { name: Appended, apt_repository: { repo: 'deb http://a/ e f', filename: named, update_cache: false } }
    - { name: One of two, apt_repository: { repo: 'deb http://u:hidden@a/b c d', state: absent, update_cache: false } }
    - { name: Short-lived, apt_repository: { repo: 'deb http://a/x:/y g h', update_cache: false } }
    - { name: The last line, apt_repository: { repo: 'deb http://a/x:/y g h', state: absent, update_cache: false } }
    - { name: No line, apt_repository: { repo: 'rpm http://a/' } }

    - { name: A key, apt_key: { url: '{{ site }}/pks/lookup' } }
    - { name: By its id, apt_key: { id: '0x8783d481', url: 'http://127.0.0.1:1/' } }
    - { name: A second key, apt_key: { file: '{{ automatic }}' } }
    - { name: Remove the first, apt_key: { id: F8D2585B8783D481, state: absent } }
    - { name: Removed, apt_key: { id: F8D2585B8783D481, state: absent } }
    - { name: A keyring, apt_key: { file: '{{ automatic }}', keyring: '{{ sandbox }}/own.gpg' } }
    - name: From a key server
      apt_key:
        {
          id: 4D64FEC119C2029067D6E791F8D2585B8783D481,
          keyserver: 'hkp://127.0.0.1:8099',
          keyring: '{{ sandbox }}/served.gpg',
        }
    - { name: The only key, apt_key: { file: '{{ stable }}', keyring: '{{ sandbox }}/served.gpg', state: absent } }
    - { name: No key, apt_key: { data: words } }

    - name: Sources
      deb822_repository:
        name: Made_Things 1.0
        types: [deb, deb-src]
        uris: '{{ site }}'
        suites: ./
        architectures: [amd64, arm64]
        signed_by: '{{ site }}/pks/lookup'
        check_valid_until: false
        date_max_future: 5
        inrelease_path: InRelease
      loop: [first, again]
    - { name: A key file, deb822_repository: { name: file, uris: a, signed_by: '{{ stable }}', mode: '0640' } }
    - { name: A key inline, deb822_repository: { name: inline, enabled: false, signed_by: "  one\n\n two\n" } }
    - { name: No key there, deb822_repository: { name: none, signed_by: '{{ site }}/none' } }
    - { name: Copy them, shell: 'cp -rp /etc/apt/keyrings /etc/apt/sources.list.d/*.sources {{ sandbox }}' }
    - { name: No sources, deb822_repository: { name: Made_Things 1.0, state: absent } }
    - { name: No key left, command: ls /etc/apt/keyrings }

    - name: A repo file
      yum_repository:
        name: tools
        description: Tools $basearch
        file: shared
        reposdir: '{{ sandbox }}/repos'
        baseurl: [http://a/, http://b/]
        gpgcheck: true
        excludepkgs: [kube*, cri-tools]
        validate_certs: false
        priority: 5
        mode: '{{ item }}'
      loop: ['0644', '0644', '0600']
    - {
        name: Its own file,
        yum_repository: { name: own, description: Own, metalink: m, reposdir: '{{ sandbox }}/repos' },
      }
    - { name: No repo file, yum_repository: { name: own, state: absent, reposdir: '{{ sandbox }}/repos' } }
    - { name: No address, yum_repository: { name: own, description: Own, reposdir: '{{ sandbox }}/repos' } }
