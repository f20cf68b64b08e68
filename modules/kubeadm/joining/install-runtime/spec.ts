import { defineSpec, defineStep, signature } from '#protocol/spec.ts'
import { join } from '../arguments.ts'
import type { CopiedFile } from '../model.ts'

export const installRuntime = defineSpec({
  name: 'install_runtime',
  about:
    "Installs the packages that the peer has its containerd and its CNI plugins from, with Docker's repository if that " +
    'is where they come from. It leaves a host alone that has the runtime.',
  args: { join },
  agent: signature<{ sources: CopiedFile[] }>(),
})

export const readRuntimeSources = defineStep<{}, { sources: CopiedFile[] }>('read_runtime_sources')
