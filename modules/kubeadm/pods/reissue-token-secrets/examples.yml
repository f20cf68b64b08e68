- name: Reissue the token Secrets that an old key signed
  reissue_token_secrets:
  run_once: true
