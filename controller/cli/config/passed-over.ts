// The settings that would change what a run does, and that nodemend does not follow.
import { passOver, toWord, type ConfigValues } from '../../files/config-values.ts'

const OFF = /^(?:n|no|off|false|f|0)$/i
const NO_PLUGINS = 'Python plugins do not run.'

interface Unfollowed {
  why: string
  /** The values that say what nodemend does anyway. */
  harmless?: RegExp
  /** The environment's name for it, if that is not the key's. */
  variable?: string
}

const UNFOLLOWED: Record<string, Unfollowed> = {
  allow_broken_conditionals: { why: 'a condition must give true or false.', harmless: OFF },
  enable_task_debugger: { why: 'there is no debugger.', harmless: OFF },
  executable: { why: '`shell` runs /bin/sh, unless the task has `executable`.', harmless: /^\/bin\/sh$/ },
  facts_modules: { why: 'facts come from `setup` alone.', harmless: /^(?:smart|(?:ansible\.\w+\.)?setup)$/ },
  force_valid_group_names: {
    why: 'groups keep their names.',
    harmless: /^(?:never|ignore)$/,
    variable: 'TRANSFORM_INVALID_GROUP_CHARS',
  },
  module_args: { why: 'give `exec` its arguments with -a.' },
  module_name: { why: '`exec` runs `command`, unless -m names another module.', harmless: /^command$/ },
  null_representation: { why: 'None is written as Ansible does by default.' },
  playbook_dir: { why: 'variables are read from beside the playbook and the inventory.' },
  playbook_vars_root: { why: 'group_vars and host_vars are read beside the top playbook.', harmless: /^top$/ },
  precedence: { why: 'group variables have their usual precedence.' },
  transport: { why: 'give another connection than SSH with -c.', harmless: /(?:ssh|smart|paramiko)$/ },
  vars_plugins: { why: NO_PLUGINS },
  vars_plugins_enabled: { why: NO_PLUGINS, harmless: /^(?:[\w.]+\.)?host_group_vars$/, variable: 'VARS_ENABLED' },
  yaml_valid_extensions: { why: 'variables files end in .yml, .yaml or .json.', variable: 'YAML_FILENAME_EXT' },
  'connection.ssh_agent': { why: 'the ssh-agent of SSH_AUTH_SOCK is used.', harmless: /^none$/ },
  'inventory.host_pattern_mismatch': { why: 'a play without hosts is skipped.', harmless: /^(?:warning|ignore)$/ },
  'privilege_escalation.become_method': { why: 'sudo is used, which is the only method.', harmless: /(?:^|\.)sudo$/ },
  'sudo_become_plugin.chdir': { why: "commands start in the login user's home.", variable: 'SUDO_CHDIR' },
  'tags.run': { why: 'give the tags with --tags.', harmless: /^all$/, variable: 'RUN_TAGS' },
  'tags.skip': { why: 'give the tags with --skip-tags.', variable: 'SKIP_TAGS' },
}

export function warnOfUnfollowed(values: ConfigValues): void {
  for (const [key, { why, harmless, variable }] of Object.entries(UNFOLLOWED))
    values.read(key, (setting) => harmless?.test(toWord(setting)) || passOver(setting, why), variable)
}
