import { defineSpec, defineStep, signature } from '#protocol/spec.ts'
import { join } from '../arguments.ts'
import type { CopiedFile } from '../model.ts'

export const copyRuntimeSettings = defineSpec({
  name: 'copy_runtime_settings',
  about:
    "Copies the peer's settings of its container runtime, with registries and drop-ins, and restarts the runtime. It " +
    "also adds the endpoint's name to /etc/hosts, if the peer has it there and this host cannot resolve it.",
  args: { join },
  agent: signature<{ files: CopiedFile[] }>(),
})

export const readRuntimeSettings = defineStep<{ service: string }, { files: CopiedFile[] }>('read_runtime_settings')
