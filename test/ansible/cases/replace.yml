# case: { twins: true }
- hosts: all
  gather_facts: false
  ignore_errors: true
  tasks:
    - copy:
        {
          content: "[a]\nurl=http://x\n[b]\nurl=http://y\n[c]\nurl=http://z\nswap on\n",
          dest: '{{ sandbox }}/f',
          mode: '0600',
        }
    - { name: Between, replace: { path: '{{ sandbox }}/f', regexp: http, replace: ftp, after: '\[b\]', before: '\[' } }
    - { name: After, replace: { path: '{{ sandbox }}/f', regexp: ^url, replace: uri, after: '\[c\]' } }
    - { name: Before, replace: { path: '{{ sandbox }}/f', regexp: '=', replace: ' = ', before: '\[c' } }
    - {
        name: Groups,
        replace: { path: '{{ sandbox }}/f', regexp: '^(?P<line>swap.*)$', replace: '# \g<line> $1\n\\', backup: true },
      }
    - { name: Everywhere, replace: { path: '{{ sandbox }}/f', regexp: '(?i)HTTP://(\w)', replace: 'https://\1' } }
    - { name: No match, replace: { path: '{{ sandbox }}/f', regexp: nowhere, replace: x } }
    - { name: The same text, replace: { path: '{{ sandbox }}/f', regexp: (url), replace: '\1' } }
    - { name: Empty matches, replace: { path: '{{ sandbox }}/f', regexp: $, replace: ; } }
    - { name: Deleted, replace: { path: '{{ sandbox }}/f', regexp: '^\[b\].*\n' } }
    - { name: No such part, replace: { path: '{{ sandbox }}/f', regexp: x, after: nowhere } }
    - { name: No such group, replace: { path: '{{ sandbox }}/f', regexp: url, replace: '\3' } }
    - { name: No file, replace: { path: '{{ sandbox }}/none', regexp: x } }
    - shell: printf 'caf\351 \374\n' >{{ sandbox }}/latin
    - { name: Latin, replace: { path: '{{ sandbox }}/latin', regexp: é, replace: è, encoding: latin-1 } }
    - { name: Found in Latin, find: { paths: '{{ sandbox }}', contains: cafè, encoding: latin-1 } }
    - { name: Its bytes, slurp: { src: '{{ sandbox }}/latin' } }
