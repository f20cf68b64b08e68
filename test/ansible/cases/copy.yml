# case: { twins: true }
- hosts: all
  gather_facts: false
  ignore_errors: true
  tasks:
    - { name: New content, copy: { content: "one\n", dest: '{{ sandbox }}/a', mode: 0640 } }
    - { name: Same content, copy: { content: "one\n", dest: '{{ sandbox }}/a' } }
    - { name: Only the mode, copy: { content: "one\n", dest: '{{ sandbox }}/a', mode: 'u=rw,go=' } }
    - { name: Other content with a backup, copy: { content: "two\n", dest: '{{ sandbox }}/a', backup: true } }
    - { name: Not forced, copy: { content: "three\n", dest: '{{ sandbox }}/a', force: false } }
    - { name: Empty, copy: { content: '', dest: '{{ sandbox }}/empty' } }
    - { name: A mapping, copy: { content: { b: [1, true, null], a: é }, dest: '{{ sandbox }}/data.json' } }
    - { name: Into a new folder, copy: { src: hello.txt, dest: '{{ sandbox }}/x/y/', directory_mode: '0750' } }
    - { name: Into a folder, copy: { src: hello.txt, dest: '{{ sandbox }}/x' } }
    - { name: Preserved mode, copy: { src: site/run.sh, dest: '{{ sandbox }}/run', mode: preserve } }
    - { name: A folder, copy: { src: site, dest: '{{ sandbox }}/www', mode: '0600', directory_mode: '0700' } }
    - { name: The folder again, copy: { src: site, dest: '{{ sandbox }}/www', mode: '0600', directory_mode: '0700' } }
    - { name: What a folder holds, copy: { src: site/, dest: '{{ sandbox }}/inner', local_follow: false } }
    - { name: On the host, copy: { src: '{{ sandbox }}/run', dest: '{{ sandbox }}/run2', remote_src: true } }
    - {
        name: On the host again,
        copy: { src: '{{ sandbox }}/run', dest: '{{ sandbox }}/run2', remote_src: true, mode: preserve },
      }
    - { name: A folder on the host, copy: { src: '{{ sandbox }}/www/site', dest: '{{ sandbox }}/x', remote_src: true } }
    - {
        name: Its content on the host,
        copy: { src: '{{ sandbox }}/inner/', dest: '{{ sandbox }}/x/y', remote_src: true },
      }
    - { name: Through a link, copy: { content: "via\n", dest: '{{ sandbox }}/inner/home', follow: true } }
    - { name: Over a link, copy: { content: "over\n", dest: '{{ sandbox }}/x/y/home' } }
    - { name: Accepted, copy: { content: "good\n", dest: '{{ sandbox }}/valid', validate: grep -q good %s } }
    - { name: Rejected, copy: { content: "bad\n", dest: '{{ sandbox }}/valid', validate: grep -q good %s } }
    - {
        name: By a variable,
        copy: { content: "env\n", dest: $PLACE/by-variable },
        environment: { PLACE: '{{ sandbox }}' },
      }
    - copy: { content: x, dest: '{{ sandbox }}/missing/a' }
    - copy: { content: x, dest: '{{ sandbox }}/x' }
    - { name: No such source, copy: { src: '{{ sandbox }}/none', dest: '{{ sandbox }}/b', remote_src: true } }
