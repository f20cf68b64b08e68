# case: { twins: true }
- hosts: all
  gather_facts: false
  ignore_errors: true
  tasks:
    - copy: { src: site/, dest: '{{ sandbox }}/site', local_follow: false, mode: preserve }
    - copy: { content: "secret=1\n", dest: '{{ sandbox }}/site/.hidden', mode: '0600' }
    - file: { path: '{{ sandbox }}/site/index', modification_time: '202001010000.00' }
    - { name: A file, stat: { path: '{{ sandbox }}/site/run.sh' } }
    - { name: A folder, stat: { path: '{{ sandbox }}/site', get_mime: false, get_attributes: false } }
    - { name: A link, stat: { path: '{{ sandbox }}/site/home' } }
    - { name: Followed, stat: { path: '{{ sandbox }}/site/home', follow: true, checksum_algorithm: sha256 } }
    - { name: Nothing, stat: { path: '{{ sandbox }}/none' } }
    - { name: Read, slurp: { src: '{{ sandbox }}/site/home' } }
    - { name: Read nothing, slurp: { path: '{{ sandbox }}/none' } }
    - { name: Read a folder, slurp: { src: '{{ sandbox }}/site' } }
    - { name: Files, find: { paths: '{{ sandbox }}/site' } }
    - {
        name: Globs,
        find: { paths: '{{ sandbox }}', patterns: '*.conf,r[a-z]n.*,ind?x', excludes: '*.sh', recurse: true },
      }
    - {
        name: Patterns,
        find: { path: '{{ sandbox }}/site', pattern: '(?i)[.]HID', use_regex: true, hidden: true, get_checksum: true },
      }
    - { name: Links, find: { paths: '{{ sandbox }}/site', file_type: link } }
    - { name: Two levels, find: { paths: '{{ sandbox }}', file_type: directory, recurse: true, depth: 2 } }
    - { name: Containing, find: { paths: '{{ sandbox }}', contains: 'a = \d', recurse: true } }
    - { name: Old, find: { paths: '{{ sandbox }}/site', age: 4w } }
    - { name: Small, find: { paths: '{{ sandbox }}/site', size: -5 } }
    - { name: Executable, find: { paths: '{{ sandbox }}/site', mode: u=x, exact_mode: false } }
    - { name: No folder, find: { paths: '{{ sandbox }}/none' } }
    - { name: Fetched, fetch: { src: '{{ sandbox }}/site/index', dest: fetched } }
    - { name: Fetched again, fetch: { src: '{{ sandbox }}/site/index', dest: fetched } }
    - { name: Flat, fetch: { src: '{{ sandbox }}/site/run.sh', dest: fetched/, flat: true } }
    - debug:
        { msg: "{{ lookup('file', 'fetched/one' ~ sandbox ~ '/site/index') }} {{ lookup('file', 'fetched/run.sh') }}" }
    - { name: Nothing to fetch, fetch: { src: '{{ sandbox }}/none', dest: fetched } }
    - { name: Which is allowed, fetch: { src: '{{ sandbox }}/none', dest: fetched, fail_on_missing: false } }
    - { name: An empty path, stat: { path: '' } }
    - { name: Other arguments, fetch: { src: '{{ sandbox }}/site/index', dest: fetched, mode: '0600', force: true } }
    - { name: Figures, set_stats: { data: { nodes: 1 }, per_host: true } }
    - include_vars: { file: files/tree.yml, hash_behaviour: merge }
      vars: { tree: { kept: 1, deep: { old: 1, list: [1] } } }
    - { name: Merged, debug: { var: tree } }
