# case: { twins: true, web: true }
- hosts: all
  gather_facts: false
  ignore_errors: true
  tasks:
    - { name: JSON, uri: { url: '{{ web }}/health' } }
    - { name: Content, uri: { url: '{{ web }}/hello.txt', return_content: true } }
    - { name: Head, uri: { url: '{{ web }}/hello.txt', method: HEAD } }
    - { name: Redirected, uri: { url: '{{ web }}/moved' } }
    - { name: Not redirected, uri: { url: '{{ web }}/moved', follow_redirects: none, status_code: 302 } }
    - { name: Not found, uri: { url: '{{ web }}/none' } }
    - { name: As expected, uri: { url: '{{ web }}/none', status_code: [200, 404], return_content: true } }
    - { name: Challenged, uri: { url: '{{ web }}/private', user: visitor, password: open-sesame } }
    - { name: Cookies, uri: { url: '{{ web }}/login' } }
    - { name: Saved, uri: { url: '{{ web }}/hello.txt', dest: '{{ sandbox }}/saved', mode: '0600' } }
    - { name: Created already, uri: { url: '{{ web }}/echo', method: POST, creates: '{{ sandbox }}/saved' } }
    - name: Send JSON
      uri:
        {
          url: '{{ web }}/echo',
          method: POST,
          body: { a: [1, é] },
          body_format: json,
          status_code: 201,
          headers: { X-Note: hi },
        }
      changed_when: false
    - name: Send a form
      uri: { url: '{{ web }}/echo', method: PUT, body: { a: [1, 2], b: x y& }, body_format: form-urlencoded }
      changed_when: false
    - { name: Send text, uri: { url: '{{ web }}/echo', method: PATCH, body: text } }
    - name: Send a file
      uri: { url: '{{ web }}/echo', method: PUT, src: hello.txt, force: true, headers: 'X-Note="a b"' }
      changed_when: false
    - name: Send parts
      uri:
        url: '{{ web }}/parts'
        method: POST
        body_format: form-multipart
        body: { b: text, a: { filename: hello.txt }, c: { content: '{}', filename: c.json } }
        return_content: true
      changed_when: false
    - name: Send and be redirected
      uri:
        {
          url: '{{ web }}/to-echo',
          method: POST,
          body: text,
          follow_redirects: urllib2,
          headers: { X-Note: hi },
          unredirected_headers: [x-note],
        }
      changed_when: false
    - shell: cd {{ sandbox }} && printf '# mine\nmachine a login b password c\ndefault\n login visitor\n password open-%s\n' sesame >netrc
    - name: By netrc
      uri: { url: '{{ web }}/private', follow_redirects: yes }
      environment: { NETRC: '{{ sandbox }}/netrc' }
    - name: Not by netrc
      uri: { url: '{{ web }}/private', use_netrc: false }
      environment: { NETRC: '{{ sandbox }}/netrc' }
