import { modules as checks } from '../checks/index.ts'
import { modules as files } from './builtin/files/index.ts'
import { modules as system } from './builtin/system/index.ts'
import { modules as addresses } from './kubeadm/addresses/index.ts'
import { readBaseline } from './kubeadm/baseline/read-baseline.ts'
import { modules as certificates } from './kubeadm/certificates/index.ts'
import { modules as cluster } from './kubeadm/cluster/index.ts'
import { modules as disruption } from './kubeadm/disruption/index.ts'
import { modules as proxy } from './kubeadm/proxy/index.ts'
import { modules as remedies } from './kubeadm/remedies/index.ts'
import type { Modules } from './module.ts'

export const MODULES: Modules = {
  ...files,
  ...system,
  ...cluster,
  ...proxy,
  ...addresses,
  ...certificates,
  ...disruption,
  ...remedies,
  ...checks,
  read_baseline: readBaseline,
}
