- name: Join the certificates into one bundle
  assemble:
    src: /etc/ssl/company
    dest: /etc/ssl/company-bundle.pem
    regexp: '\.crt$'
