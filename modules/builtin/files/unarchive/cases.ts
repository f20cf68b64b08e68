import { readFileSync } from 'node:fs'

const archive = (name) => readFileSync(new URL(import.meta.resolve(`#test/ansible/cases/files/${name}`)))

// In the order of each archive's entries.
const LONG = `/opt/bundle/docs/${'long-'.repeat(22)}name`
const UNPACKED = {
  'bundle.tar.gz': [
    'write /opt/bundle/README',
    'create folder /opt/bundle/bin',
    'link /opt/bundle/bin/alias to tool',
    'write /opt/bundle/bin/tool',
    'link /opt/bundle/bin/twin to /opt/bundle/bin/tool',
    'create folder /opt/bundle/docs',
    'write /opt/bundle/docs/key.txt',
    `write ${LONG}`,
    'write /opt/bundle/docs/notes.md',
    'create folder /opt/bundle/empty',
  ],
  'bundle.zip': [
    'create folder /opt/bundle/empty',
    'write /opt/bundle/README',
    'create folder /opt/bundle/docs',
    `write ${LONG}`,
    'write /opt/bundle/docs/notes.md',
    'write /opt/bundle/docs/key.txt',
    'create folder /opt/bundle/bin',
    'link /opt/bundle/bin/alias to tool',
    'write /opt/bundle/bin/tool',
  ],
}

export default Object.entries(UNPACKED).map(([name, changes]) => ({
  args: { src: '/archive', dest: '/opt', remote_src: true },
  files: () => ({ '/archive': archive(name), '/opt/bundle/README': 'old' }),
  changes,
}))
