import { defineSpec, signature } from '#protocol/spec.ts'
import { newest, origin, version, type Offered } from '../arguments.ts'

export const installRelease = defineSpec({
  name: 'install_release',
  about:
    'Installs kubeadm and kubelet of a version, and kubectl unless the host has kubeadm without it. It points apt or ' +
    'dnf at the repository of that minor version. Holds are lifted until the enclosing block ends, and new packages ' +
    'are held. It does not restart kubelet.',
  args: { version, ...origin, newest },
  agent: signature<Offered>(),
})
