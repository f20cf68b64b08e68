- hosts: all
  gather_facts: false
  vars:
    ansible_async_dir: '{{ sandbox }}/jobs'
  tasks:
    - { name: Wait for a command, command: echo hi, async: 10, poll: 1 }
    - { name: Wait for a failure, shell: echo no >&2; exit 2, async: 10, poll: 1, ignore_errors: true }
    - { name: Wait for another module, stat: { path: '{{ sandbox }}/none' }, async: 10, poll: 1 }
    - { name: Without a limit, command: echo plain, async: 0, poll: 0 }

    - name: Start a job that waits for a later task
      shell: until [ -e go ]; do sleep 0.1; done; cat; echo "$WORD" >&2; echo made >made; exit 3
      args: { chdir: '{{ sandbox }}', stdin: fed }
      environment: { WORD: said }
      async: 60
      poll: 0
      register: held
    - { name: It is running, async_status: { jid: '{{ held.ansible_job_id }}' } }
    - { name: Let it go on, copy: { content: '', dest: '{{ sandbox }}/go' } }
    - name: Start several
      command: '{{ item }}'
      loop: [echo one, 'echo "t w o"']
      async: 60
      poll: 0
      register: several
    - { name: Start a module, ping: { data: later }, async: 60, poll: 0, register: module }
    - name: Collect them
      async_status: { jid: '{{ ([held, module] + several.results)[item].ansible_job_id }}' }
      loop: [0, 1, 2, 3]
      register: job
      until: job is finished
      retries: 2000
      delay: 0
      ignore_errors: true
    - { name: Clean up, async_status: { jid: '{{ held.ansible_job_id }}', mode: cleanup } }
    - { name: It is gone, async_status: { jid: '{{ held.ansible_job_id }}' }, ignore_errors: true }
    - { name: Remove the jobs' files, file: { path: '{{ ansible_async_dir }}', state: absent } }
