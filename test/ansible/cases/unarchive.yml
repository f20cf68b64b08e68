# case: { twins: true, web: true }
- hosts: all
  gather_facts: false
  ignore_errors: true
  tasks:
    - shell: cd {{ sandbox }} && mkdir tgz tar zip strip some remote url
    - { name: Gzip, unarchive: { src: bundle.tar.gz, dest: '{{ sandbox }}/tgz', list_files: true } }
    - { name: Gzip again, unarchive: { src: bundle.tar.gz, dest: '{{ sandbox }}/tgz' } }
    - copy: { content: "edited\n", dest: '{{ sandbox }}/tgz/bundle/README' }
    - { name: Restored, unarchive: { src: bundle.tar.gz, dest: '{{ sandbox }}/tgz' } }
    - { name: Pax with a mode, unarchive: { src: bundle.tar, dest: '{{ sandbox }}/tar', mode: 'go-rx' } }
    - { name: Zip, unarchive: { src: bundle.zip, dest: '{{ sandbox }}/zip', exclude: [bundle/bin/alias] } }
    - {
        name: Stripped,
        unarchive:
          { src: bundle.tar.gz, dest: '{{ sandbox }}/strip', extra_opts: [--strip-components=1], exclude: ['*.md'] },
      }
    - { name: Some, unarchive: { src: bundle.tar.gz, dest: '{{ sandbox }}/some', include: [bundle/docs] } }
    - copy: { src: bundle.tar.gz, dest: '{{ sandbox }}/' }
    - {
        name: On the host,
        unarchive: { src: '{{ sandbox }}/bundle.tar.gz', dest: '{{ sandbox }}/remote', remote_src: true },
      }
    - { name: Downloaded, unarchive: { src: '{{ web }}/bundle.tar.gz', dest: '{{ sandbox }}/url', remote_src: true } }
    - {
        name: Created already,
        unarchive: { src: bundle.zip, dest: '{{ sandbox }}/url', creates: '{{ sandbox }}/url/bundle' },
      }
    - { name: No folder, unarchive: { src: bundle.zip, dest: '{{ sandbox }}/none' } }
    - { name: No archive, unarchive: { src: hello.txt, dest: '{{ sandbox }}/url' } }
    - shell: cd {{ sandbox }} && mkdir -p opts/bundle renamed newer/bundle/bin && chmod 700 opts/bundle && echo mine | tee opts/bundle/README newer/bundle/README >newer/bundle/bin/tool && touch -d 1971-01-01 newer/bundle/README
    - name: Folders kept
      unarchive:
        {
          src: bundle.tar.gz,
          dest: '{{ sandbox }}/opts',
          extra_opts: [--no-overwrite-dir, --exclude, docs],
          io_buffer_size: 512,
        }
    - name: Renamed
      unarchive:
        src: bundle.tar.gz
        dest: '{{ sandbox }}/renamed'
        extra_opts:
          [
            --transform,
            's,^bundle/\(docs\)/\(n[a-z]\+\),x/\2-\1,',
            --strip-components,
            1,
            --wildcards,
            '*/notes.md',
            bundle/README,
          ]
    - {
        name: Newer kept,
        unarchive:
          {
            src: bundle.tar.gz,
            dest: '{{ sandbox }}/newer',
            keep_newer: true,
            include: [bundle/README, bundle/bin/tool],
          },
      }
