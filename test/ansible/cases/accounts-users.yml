# case: { twins: true, packages: [] }
- hosts: all
  gather_facts: false
  ignore_errors: true
  vars:
    first: $6$one$Zx3ePXq0Zx3ePXq0Zx3ePXq0Zx3ePXq0Zx3ePXq0Zx3ePXq0Zx3ePXq0Zx3ePXq0Zx3ePXq0Zx3ePXq0Zx3ePX
    second: $6$two$Yw2dOWp9Yw2dOWp9Yw2dOWp9Yw2dOWp9Yw2dOWp9Yw2dOWp9Yw2dOWp9Yw2dOWp9Yw2dOWp9Yw2dOWp9Yw2dOW
  tasks:
    - shell: mkdir -p skel/sub && echo hello > skel/sub/note && chmod 640 skel/sub/note && ln -s sub skel/link
      args: { chdir: '{{ sandbox }}' }
    - { name: A group, group: { name: ops } }
    - { name: The same group, group: { name: ops, system: true } }
    - { name: A system group, group: { name: etcd, system: true } }
    - { name: A group with an id, group: { name: web, gid: 1500 } }
    - { name: A group in a range, group: { name: far, gid_min: 3000, gid_max: 3100 } }
    - { name: A shared id, group: { name: web2, gid: 1500, non_unique: true } }
    - group: { name: web3, gid: 1500 }
    - name: A system user
      user: { name: etcd, group: etcd, system: true, create_home: false, shell: /bin/false, comment: etcd user }
    - name: A user
      user:
        {
          name: ann,
          home: '{{ sandbox }}/ann',
          skeleton: '{{ sandbox }}/skel',
          groups: 'ops,4',
          password: '{{ first }}',
        }
    - { name: The same user, user: { name: ann, groups: [adm, ops], password: '{{ first }}', password_lock: false } }
    - name: A user with everything
      user:
        name: bob
        uid: 1600
        umask: '077'
        password: '{{ second }}'
        password_lock: true
        expires: 2000000000
        password_expire_min: 1
        password_expire_max: 90
        password_expire_warn: 5
        password_expire_account_disable: 3
    - { name: A namesake of a group, user: { name: far, uid_min: 4000, uid_max: 4100, create_home: false } }
    - { name: Appended, user: { name: ann, groups: web, append: true } }
    - { name: Appended again, user: { name: ann, groups: [ops], append: true } }
    - { name: Replaced groups, user: { name: ann, groups: [web, sudo] } }
    - { name: No groups, user: { name: bob, groups: '' } }
    - { name: No such group, user: { name: ann, groups: nowhere } }
    - { name: Changed, user: { name: ann, shell: /bin/bash, comment: Ann, uid: 1700, group: ops } }
    - { name: Moved, user: { name: ann, home: '{{ sandbox }}/moved', move_home: true } }
    - { name: A missing home, user: { name: far, home: '{{ sandbox }}/far' } }
    - { name: Only on creation, user: { name: ann, password: '{{ second }}', update_password: on_create } }
    - { name: A new password, user: { name: ann, password: '{{ second }}' } }
    - { name: Locked, user: { name: ann, password_lock: true } }
    - { name: Still locked, user: { name: ann, password: '{{ second }}', password_lock: true } }
    - { name: Unlocked, user: { name: bob, password_lock: false } }
    - { name: The same expiry, user: { name: bob, expires: 2000000500, password_expire_max: 90 } }
    - { name: No expiry, user: { name: bob, expires: -1, password_expire_max: 60 } }
    - { name: Renumbered, group: { name: etcd, gid: 500 } }
    - group: { name: etcd, state: absent }
    - user: { name: bob, generate_ssh_key: true, ssh_key_type: ed25519, ssh_key_passphrase: open sesame }
    - shell: ssh-keygen -y -P "$(echo open) sesame" -f id_ed25519 | cut -d' ' -f1,3,4; stat -c '%n %a %U:%G' .. . *
      args: { chdir: /home/bob/.ssh }
    - { name: The key is kept, user: { name: bob, generate_ssh_key: true, ssh_key_type: ed25519 } }
    - { name: Looked up, getent: { database: passwd, key: ann } }
    - { name: By id, getent: { database: group, key: '1500', service: files } }
    - { name: Not found, getent: { database: passwd, key: nobody2 } }
    - { name: May be missing, getent: { database: passwd, key: nobody2, fail_key: false } }
    - { name: Hosts, getent: { database: ahostsv4, key: 127.0.0.1 } }
    - { name: No database, getent: { database: nothing } }
    - getent: { database: passwd }
    - debug: { msg: '{{ getent_passwd.ann[4] }} {{ ansible_facts.getent_passwd.root[5] }}' }
    - { name: As the user, command: id, become: true, become_user: ann, check_mode: false }
    - user: { name: ann, groups: adm, append: true }
    - { name: With its new group, command: id, become: true, become_user: ann, check_mode: false }
    - shell: for table in passwd group gshadow subuid; do tail -n 9 /etc/$table; done
    - shell: tail -n 4 /etc/shadow | awk -F':' '{ print $1, substr($2, 1, 8), ($3 > 0), $4, $5, $6, $7, $8 }'
    - { name: Removed, user: { name: far, state: absent } }
    - { name: Removed with its home, user: { name: bob, state: absent, remove: true } }
    - { name: Already removed, user: { name: bob, state: absent } }
    - { name: A group removed, group: { name: web2, state: absent } }
    - { name: A primary group removed, group: { name: etcd, state: absent, force: true } }
    - { name: A group already removed, group: { name: web2, state: absent } }
    - shell: ls /home; tail -n 6 /etc/passwd /etc/group
    - shell: rm -rf {{ sandbox }}/moved/.ansible # Ansible's own, from become_user
