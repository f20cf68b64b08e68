import { crashKubelet } from '../../test/support/sample-machine.ts'

export const cases = {
  'it was never started': [
    ({ w1 }) => (
      (w1.nodeUnits = [{ name: 'kubelet', state: 'inactive', fault: 'disabled' }]),
      (w1.system.kubelet = 'inactive (dead)')
    ),
    'error disabled-unit w1 run prepare-node --limit w1',
  ],
  'one that crashes is down for another reason': [
    ({ w1 }) => ((w1.nodeUnits = [{ name: 'kubelet', state: 'activating', fault: 'disabled' }]), crashKubelet(w1)),
    "error node-prereqs w1 exec w1 -b -m systemd -a 'name=kubelet state=restarted'",
    'warning disabled-unit w1 run prepare-node --limit w1',
  ],
  'a masked runtime explains kubelet': [
    ({ w1 }) => {
      w1.nodeUnits = [{ name: 'containerd', state: 'inactive', fault: 'masked' }]
      w1.system.runtime.health = 'refused'
      crashKubelet(w1)
    },
    'error disabled-unit w1 run prepare-node --limit w1',
  ],
}
