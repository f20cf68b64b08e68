# case: { twins: true, web: true }
- hosts: all
  gather_facts: false
  ignore_errors: true
  vars:
    sum: 5891b5b522d5df086d0ff0b110fbd9d21bb4fc7163af34d08286a2e846f6be03
  tasks:
    - { name: Downloaded, get_url: { url: '{{ web }}/hello.txt', dest: '{{ sandbox }}/a', mode: '0600' } }
    - { name: Not modified, get_url: { url: '{{ web }}/hello.txt', dest: '{{ sandbox }}/a' } }
    - { name: Forced, get_url: { url: '{{ web }}/hello.txt', dest: '{{ sandbox }}/a', force: true } }
    - {
        name: The right checksum,
        get_url: { url: '{{ web }}/none', dest: '{{ sandbox }}/a', checksum: 'sha256:{{ sum }}' },
      }
    - copy: { content: "stale\n", dest: '{{ sandbox }}/a' }
    - name: A listed checksum
      get_url:
        { url: '{{ web }}/hello.txt', dest: '{{ sandbox }}/a', checksum: 'sha256:{{ web }}/SHA256SUMS', backup: true }
    - { name: A wrong checksum, get_url: { url: '{{ web }}/hello.txt', dest: '{{ sandbox }}/b', checksum: 'md5:00ff' } }
    - { name: Redirected into a folder, get_url: { url: '{{ web }}/moved', dest: '{{ sandbox }}' } }
    - { name: Named by the server, get_url: { url: '{{ web }}/attachment', dest: '{{ sandbox }}/' } }
    - {
        name: With a password,
        get_url: { url: '{{ web }}/private', dest: '{{ sandbox }}/c', username: visitor, password: open-sesame },
      }
    - { name: From a file, get_url: { url: 'file://{{ sandbox }}/c', dest: '{{ sandbox }}/d' } }
    - { name: Not found, get_url: { url: '{{ web }}/none', dest: '{{ sandbox }}/e' } }
    - { name: No folder, get_url: { url: '{{ web }}/hello.txt', dest: '{{ sandbox }}/none/e' } }
    - {
        name: Unpacked,
        get_url: { url: '{{ web }}/packed', dest: '{{ sandbox }}/unpacked', tmp_dest: '{{ sandbox }}' },
      }
    - { name: Left packed, get_url: { url: '{{ web }}/packed', dest: '{{ sandbox }}/packed', decompress: false } }
    - get_url: { url: '{{ web }}/hello.txt', dest: '{{ sandbox }}/e', tmp_dest: '{{ sandbox }}/none' }
