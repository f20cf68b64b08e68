# case: { ansible: true, packages: [git, acl], twins: true }
- hosts: all
  gather_facts: false
  become: true
  collections: [lab.tools]
  tasks:
    - name: Write a note
      note: { path: '{{ sandbox }}/note', text: "grüße 'x' $HOME\n", extra: [1.0, 2, null, { a: true }] }
      environment: { GREETING: hello }
      diff: true
    - name: Write it again
      note: { path: '{{ sandbox }}/note', text: "grüße 'x' $HOME\n" }
    - name: Use its fact
      debug: { msg: '{{ note_length }} {{ ansible_facts.note_length }}' }
    - name: Warn
      note: path={{ sandbox }}/warned behave=warn
    - name: Print before the result
      note: path={{ sandbox }}/chatter behave=chatter
    - name: Move to another interpreter
      note: path={{ sandbox }}/respawned behave=respawn
    - name: Fail with a secret
      note: path={{ sandbox }}/failed behave=fail word=sesame-street
      ignore_errors: true
    - name: Raise
      note: path={{ sandbox }}/raised behave=raise
      ignore_errors: true
    - name: Refuse an argument
      note: path={{ sandbox }}/refused colour=red
      ignore_errors: true
    - file: { path: /tmp/open, state: directory, mode: '0777' }
    - name: As another user
      note: { path: /tmp/open/note, text: theirs }
      become_user: daemon

    - wants_json: { numbers: [1, 2, 3] }
    - pairs: { path: '{{ sandbox }}/pairs', text: "it's $(two) words", count: 2 }
    - inline: { say: 'a "b" $&' }
    - name: A collection's module by a former name
      yell: { text: quiet }

    - shell: |
        git init -q -b main /tmp/origin && cd /tmp/origin && echo one >file && git add file
        GIT_AUTHOR_DATE=2020-01-01T00:00:00Z GIT_COMMITTER_DATE=2020-01-01T00:00:00Z git -c user.name=a -c user.email=a@b commit -qm one
    - name: Clone
      git: { repo: /tmp/origin, dest: /tmp/clone, version: main }
    - name: Clone again
      ansible.builtin.git: { repo: /tmp/origin, dest: /tmp/clone, version: main }
    - name: Add a rule
      iptables: { chain: INPUT, protocol: tcp, destination_port: 4711, jump: ACCEPT, comment: a test }
    - name: Add it again
      iptables: { chain: INPUT, protocol: tcp, destination_port: 4711, jump: ACCEPT, comment: a test }
    - name: A short name that leads to a collection
      git_config: { name: core.editor, value: ed, scope: file, file: '{{ sandbox }}/gitconfig' }
    - shell: iptables -S INPUT; cat /tmp/clone/file
