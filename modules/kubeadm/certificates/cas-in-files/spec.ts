import { defineSpec } from '#protocol/spec.ts'
import { renewedCas } from '../arguments.ts'

export const casInFiles = defineSpec({
  name: 'cas_in_files',
  about:
    "Replaces the host's copies of renewed CAs: in the PKI's folders, in kubeconfigs, and in the files that the control " +
    'plane, etcd and kubelet are told to trust. The other certificates of a bundle stay.',
  args: { certificates: renewedCas },
})
