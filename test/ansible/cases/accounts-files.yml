# case: { twins: true, packages: [], web: true }
- hosts: all
  gather_facts: false
  ignore_errors: true
  vars:
    one: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOne ann@laptop
    two: ssh-rsa AAAAB3NzaC1yc2EAAAADAQABTwo
    limits: '{{ sandbox }}/limits.conf'
    jobs: '{{ sandbox }}/jobs'
  tasks:
    - user: { name: ann, home: '{{ sandbox }}/ann', skeleton: /dev/null }
    - copy:
        dest: '{{ sandbox }}/keys'
        content: "# ours\nno-pty,from=\"a,b\"  {{ two }}   old  one\n\nnot a key\n{{ one }}\r\n"
    - { name: A key, authorized_key: { user: ann, key: '{{ one }}' } }
    - { name: The same key, authorized_key: { user: ann, key: "# hers\n\n{{ one }}\n" } }
    - { name: Two keys, authorized_key: { user: ann, key: "{{ two }}\n{{ one }}" } }
    - { name: Options, authorized_key: { user: ann, key: '{{ one }}', key_options: 'command="a, b",no-pty' } }
    - { name: Reordered options, authorized_key: { user: ann, key: 'no-pty,command="a, b" {{ one }}' } }
    - name: In another file
      authorized_key: { user: ann, key: '{{ one }}', comment: new, path: '{{ sandbox }}/keys', manage_dir: false }
    - copy: { src: '{{ sandbox }}/keys', dest: '{{ sandbox }}/only', remote_src: true }
    - name: Exclusive
      authorized_key: { user: ann, key: '{{ two }}', exclusive: true, path: '{{ sandbox }}/only', manage_dir: false }
    - {
        name: From a file,
        authorized_key: { user: ann, key: 'file://{{ sandbox }}/only', path: '{{ sandbox }}/new/keys' },
      }
    - file: { path: '{{ sandbox }}/link', src: new/keys, state: link }
    - name: Through a link
      authorized_key: { user: ann, key: '{{ one }}', path: '{{ sandbox }}/link', follow: true, manage_dir: false }
    - { name: A key removed, authorized_key: { user: ann, key: '{{ two }} other', state: absent } }
    - { name: Already removed, authorized_key: { user: ann, key: '{{ two }}', state: absent } }
    - { name: No key, authorized_key: { user: ann, key: hello } }
    - { name: No such URL, authorized_key: { user: ann, key: '{{ web }}/missing' } }
    - { name: No user, authorized_key: { user: nobody2, key: '{{ one }}' } }

    - { name: A job, cron: { name: sync, job: "sync\n", hour: 3, minute: '*/5' } }
    - { name: The same job, cron: { name: sync, job: sync, hour: 3, minute: '*/5', user: root } }
    - { name: A second job, cron: { name: boot, job: 'true', special_time: reboot, disabled: true } }
    - { name: A job changed, cron: { name: sync, job: sync -f, dow: 1 } }
    - { name: A variable, cron: { name: PATH, value: /bin, env: true } }
    - { name: After it, cron: { name: MAILTO, value: '', env: true, insertafter: PATH } }
    - { name: Before nothing, cron: { name: A, value: b, env: true, insertbefore: B } }
    - { name: A variable removed, cron: { name: PATH, env: true, state: absent } }
    - { name: Both times, cron: { name: x, job: x, special_time: daily, hour: 1 } }
    - shell: echo '0 1 * * * date' | crontab -u ann -
    - { name: A job named, cron: { name: date, job: date, minute: 0, hour: 1, user: ann } }
    - { name: As the user, cron: { name: own, job: id }, become: true, become_user: ann }
    - cron: { name: bad, job: x, hour: 99 }
    - shell: crontab -l; crontab -l -u ann
    - cron: { name: '{{ item }}', state: absent, user: ann }
      loop: [own, date, date]
    - command: crontab -l -u ann
    - { name: A file, cron: { name: a, job: date, user: ann, cron_file: '{{ jobs }}', special_time: daily } }
    - { name: More in the file, cron: { name: b, job: id, user: root, cron_file: '{{ jobs }}' } }
    - { name: Less in the file, cron: { name: a, state: absent, cron_file: '{{ jobs }}' } }
    - { name: No user for a file, cron: { name: a, job: date, cron_file: ours } }
    - cron: { name: a, job: date, user: root, cron_file: ours }
    - { name: The last job, cron: { name: a, state: absent, cron_file: ours } }
    - command: ls /etc/cron.d

    - {
        name: A limit,
        pam_limits: { dest: '{{ limits }}', domain: '*', limit_type: soft, limit_item: nofile, value: 1024 },
      }
    - {
        name: The same,
        pam_limits: { dest: '{{ limits }}', domain: '*', limit_type: soft, limit_item: nofile, value: 1024 },
      }
    - name: Higher
      pam_limits:
        { dest: '{{ limits }}', domain: '*', limit_type: soft, limit_item: nofile, value: 2048, use_max: true }
    - name: Not lower
      pam_limits: { dest: '{{ limits }}', domain: '*', limit_type: soft, limit_item: nofile, value: 5, use_max: true }
    - name: Not unlimited
      pam_limits: { dest: '{{ limits }}', domain: '*', limit_type: soft, limit_item: nofile, value: -1, use_min: true }
    - name: With a comment
      pam_limits: { dest: '{{ limits }}', domain: '@ops', limit_type: '-', limit_item: nice, value: -5, comment: why }
    - name: Below a comment
      pam_limits: { dest: '{{ limits }}', domain: ann, limit_type: hard, limit_item: core, value: unlimited }
    - {
        name: No value,
        pam_limits: { dest: '{{ limits }}', domain: ann, limit_type: hard, limit_item: nice, value: 20 },
      }
    - { name: The usual file, pam_limits: { domain: ann, limit_type: hard, limit_item: nproc, value: 100 } }
    - command: tail -n 3 /etc/security/limits.conf
    - shell: rm -rf {{ sandbox }}/ann/.ansible # Ansible's own, from become_user
