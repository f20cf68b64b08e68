import { defineCheck } from '#controller/doctor/check.ts'
import { faultsOf, OF_RUNTIME } from '../shared/node-config/drafts.ts'
import { STOPS_RUNTIME } from '../shared/parts.ts'
import { sharedRepairs } from '../shared/repairs.ts'

export default defineCheck({
  id: 'runtime-config',
  finds:
    'a configuration of containerd, CRI-O or Docker that does not parse, and one of containerd that is too new, lost or passed over',
  ...OF_RUNTIME,
  explains: [
    {
      sample: 'containerd: failed to load TOML: /etc/containerd/config.toml',
      pattern: /failed to (?:load|unmarshal) TOML|expected containerd config version|unsupported config version/i,
      cause: 'the file is damaged, or is for another version',
    },
  ],
  repairs: sharedRepairs('fix-runtime'),
  evaluate: faultsOf('runtime', 'runtime-config', { breaks: STOPS_RUNTIME }),
})
