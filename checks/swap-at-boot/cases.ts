import { set } from '../../test/support/sample-facts.ts'
import { crashKubelet } from '../../test/support/sample-machine.ts'

const inFstab = { swapSources: ['/swap in /etc/fstab'], swapAtBoot: '/swap in /etc/fstab would switch swap on' }

export const cases = {
  'it will come back': [({ w1 }) => set(w1, inFstab), 'warning swap-at-boot w1 run prepare-node --limit w1'],
  'it has, which explains kubelet': [
    ({ w1 }) => (set(w1, inFstab), (w1.system.swap = ['/swap']), crashKubelet(w1)),
    'error swap-at-boot w1 run prepare-node --limit w1',
  ],
}
