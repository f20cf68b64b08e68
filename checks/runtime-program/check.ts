import { defineCheck, PART } from '#controller/doctor/check.ts'
import { faultsOf, OF_RUNTIME } from '../shared/node-config/drafts.ts'

export default defineCheck({
  id: 'runtime-program',
  finds: "a missing runc, or other program that containerd's default runtime names",
  ...OF_RUNTIME,
  after: ['cri-disabled', 'cri-settings'],
  explains: [
    {
      sample: 'exec: "runc": executable file not found in $PATH',
      pattern: /"runc": executable file not found|fork\/exec \S*(?:runc|crun|container-runtime): no such file/i,
      cause: 'the program is missing',
    },
  ],
  evaluate: faultsOf('runtime', 'runtime-program', { breaks: [PART.pods], symptoms: ['no new pod starts there'] }),
})
