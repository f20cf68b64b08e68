import { set } from '../../test/support/sample-facts.ts'

const denials = [{ process: 'kube-scheduler', age: 9, text: 'avc:  denied  { read } for  comm="kube-scheduler"' }]

export const cases = {
  'of a pod that runs': [({ cp1 }) => (cp1.denials = denials)],
  'of one that is down': [
    ({ cp1 }) => (
      (cp1.denials = denials),
      set(cp1.pods[3], { running: false, difference: 'has exited with status 1' })
    ),
    'error selinux-denial cp1',
  ],
}
