# case: { twins: true }
- hosts: all
  gather_facts: false
  ignore_errors: true
  tasks:
    - { name: Folders, file: { path: '{{ sandbox }}/a/b/c', state: directory, mode: '0750' } }
    - { name: The folder again, file: { path: '{{ sandbox }}/a/b/c/', state: directory } }
    - { name: Touched, file: { path: '{{ sandbox }}/a/f', state: touch, mode: 'u=rw,g=r,o=' } }
    - { name: Touched again, file: { path: '{{ sandbox }}/a/f', state: touch } }
    - {
        name: Times kept,
        file: { path: '{{ sandbox }}/a/f', state: touch, access_time: preserve, modification_time: preserve },
      }
    - { name: A time, file: { path: '{{ sandbox }}/a/f', modification_time: '202001021304.05' } }
    - name: That time again
      file:
        {
          path: '{{ sandbox }}/a/f',
          modification_time: '2020-01-02 13:04:05',
          modification_time_format: '%Y-%m-%d %H:%M:%S',
        }
    - { name: Symbolic, file: { dest: '{{ sandbox }}/a/f', mode: 'g=u,o+rX,u+x,g-w' } }
    - { name: Within the umask, file: { name: '{{ sandbox }}/a/f', mode: +w } }
    - { name: Special bits, file: { path: '{{ sandbox }}/a/b', mode: 'g+s,o+t' } }
    - { name: Missing, file: { path: '{{ sandbox }}/none', mode: '0600' } }
    - { name: A file in the way, file: { path: '{{ sandbox }}/a/f', state: directory } }
    - { name: A link, file: { path: '{{ sandbox }}/l', src: a/f, state: link } }
    - { name: The link again, file: { path: '{{ sandbox }}/l', src: a/f, state: link, mode: '0640' } }
    - { name: Through the link, file: { path: '{{ sandbox }}/l', state: file, mode: '0644' } }
    - { name: Another target, file: { path: '{{ sandbox }}/l', src: '{{ sandbox }}/a/b', state: link } }
    - { name: A folder through the link, file: { path: '{{ sandbox }}/l', state: directory, mode: '0755' } }
    - { name: Dangling, file: { path: '{{ sandbox }}/d', src: none, state: link } }
    - { name: Dangling by force, file: { path: '{{ sandbox }}/d', src: none, state: link, force: true, follow: false } }
    - { name: Over a folder, file: { path: '{{ sandbox }}/a/b/c', src: ../f, state: link } }
    - {
        name: Over a full folder,
        file: { path: '{{ sandbox }}/a/b', src: '{{ sandbox }}/a/f', state: link, force: true },
      }
    - {
        name: Over an empty folder,
        file: { path: '{{ sandbox }}/a/b/c', src: '{{ sandbox }}/a/f', state: link, force: true },
      }
    - { name: Hard, file: { path: '{{ sandbox }}/h', src: '{{ sandbox }}/a/f', state: hard } }
    - { name: Hard again, file: { path: '{{ sandbox }}/h', src: '{{ sandbox }}/a/f', state: hard } }
    - { name: Recursive, file: { path: '{{ sandbox }}/a', recurse: true, mode: 'u=rwX,go=' } }
    - { name: Recursive again, file: { path: '{{ sandbox }}/a', recurse: true, mode: 'u=rwX,go=' } }
    - { name: An empty mode, file: { path: '{{ sandbox }}/a/f', state: file, mode: '' } }
    - { name: The link goes, file: { path: '{{ sandbox }}/l', state: absent } }
    - { name: A tree goes, file: { path: '{{ sandbox }}/a/b', state: absent } }
    - { name: Already gone, file: { path: '{{ sandbox }}/a/b', state: absent } }
    - { name: A source for no link, file: { path: '{{ sandbox }}/a/f', src: x, state: file } }
