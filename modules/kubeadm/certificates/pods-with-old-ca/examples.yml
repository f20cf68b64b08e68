- name: Find the pods that started before the CA was renewed
  pods_with_old_ca:
    certificates: '{{ signed.certificates }}'
  register: old
  run_once: true
