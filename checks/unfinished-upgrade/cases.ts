import { upgrade, withVersions } from '../../test/support/sample-plane-facts.ts'

export const cases = {
  'one control plane is ahead, and explains the skew': [
    withVersions(({ cp2 }) => upgrade(cp2, 'v1.36.0')),
    'warning unfinished-upgrade cp2',
  ],
  'only kubeadm-config is behind': [
    withVersions((_, recorded) => (recorded.configured = 'v1.33.1')),
    'warning unfinished-upgrade cp1',
  ],
}
