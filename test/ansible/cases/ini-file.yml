# case: { twins: true }
- hosts: all
  gather_facts: false
  ignore_errors: true
  tasks:
    - copy:
        {
          content: "top=1\n[main]\na=1\n; b = 2\nc = 1\nc = 2\n\n# about more\n[ more ]\nflag\n",
          dest: '{{ sandbox }}/f',
        }
    - { name: Respaced, community.general.ini_file: { path: '{{ sandbox }}/f', section: main, option: a, value: 1 } }
    - { name: Already so, ini_file: { path: '{{ sandbox }}/f', section: main, option: a, value: 1 } }
    - { name: Spaces ignored, ini_file: { path: '{{ sandbox }}/f', option: top, value: 1, ignore_spaces: true } }
    - { name: Uncommented, ini_file: { path: '{{ sandbox }}/f', section: main, option: b, value: 3, backup: true } }
    - {
        name: Added,
        ini_file: { path: '{{ sandbox }}/f', section: main, option: d, value: x y, no_extra_spaces: true },
      }
    - {
        name: One more value,
        ini_file: { path: '{{ sandbox }}/f', section: main, option: c, value: 3, exclusive: false },
      }
    - { name: These values, ini_file: { path: '{{ sandbox }}/f', section: main, option: c, values: [2, 4] } }
    - {
        name: One value less,
        ini_file: { path: '{{ sandbox }}/f', section: main, option: c, value: 2, exclusive: false, state: absent },
      }
    - { name: Above the sections, ini_file: { path: '{{ sandbox }}/f', option: second, value: '' } }
    - { name: Alone already, ini_file: { path: '{{ sandbox }}/f', section: more, option: flag, allow_no_value: true } }
    - { name: Alone, ini_file: { path: '{{ sandbox }}/f', section: more, option: other, allow_no_value: true } }
    - { name: A new section, ini_file: { path: '{{ sandbox }}/f', section: new, option: k, value: v } }
    - { name: A section to remove, ini_file: { path: '{{ sandbox }}/f', section: old, option: k, value: v } }
    - { name: No option, ini_file: { path: '{{ sandbox }}/f', section: main, option: a, state: absent } }
    - { name: No section, ini_file: { path: '{{ sandbox }}/f', section: old, state: absent } }
    - { name: Created, ini_file: { path: '{{ sandbox }}/new/f', section: s, option: k, value: v, mode: '0600' } }
    - { name: Not created, ini_file: { path: '{{ sandbox }}/none', section: s, option: k, value: v, create: false } }
    - { name: No value, ini_file: { path: '{{ sandbox }}/f', section: s, option: k } }
    - copy: { content: "[Peer]\nkey = a\nip = 1\n[Peer]\nkey = b\nip = 2\n", dest: '{{ sandbox }}/peers' }
    - name: One of several sections
      ini_file:
        {
          path: '{{ sandbox }}/peers',
          section: Peer,
          section_has_values: [{ option: key, value: '{{ item }}' }],
          option: ip,
          value: 3,
        }
      loop: [b, c]
    - name: Not that section
      ini_file:
        {
          path: '{{ sandbox }}/peers',
          section: Peer,
          section_has_values: [{ option: ip, values: [0, 1] }],
          state: absent,
        }
