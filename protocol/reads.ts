// The steps that doctor, drift and topology ask an agent for, outside any playbook.
import type { BaselineArgs, BaselineEntries } from './baseline.ts'
import type { FactName, NodeHealth } from './health.ts'
import type { Target } from './network.ts'
import { defineStep } from './spec.ts'
import type { HostTopology } from './topology.ts'

export const hostTopology = defineStep<{}, { topology: HostTopology }>('host_topology')
export const nodeHealth = defineStep<{ facts: FactName[]; targets?: Target[] }, NodeHealth>('node_health')
export const readBaseline = defineStep<BaselineArgs, { entries: BaselineEntries }>('read_baseline')
