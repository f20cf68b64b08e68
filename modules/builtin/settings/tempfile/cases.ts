export default [{ live: 'Each plan has a new path; test/ansible/cases/settings-files.yml covers it.' }]
