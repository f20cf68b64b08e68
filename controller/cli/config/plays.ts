// What ansible.cfg says of how plays run.
import { hostname } from 'node:os'
import { invalidInventory } from '#lib/errors.ts'
import type { Setting } from '../../files/ansible-cfg.ts'
import { toBoolean, toChoice, toCount, toPath, toWord, type ConfigValues } from '../../files/config-values.ts'
import { GATHERINGS, type PlayDefaults } from '../../model/options.ts'
import { STRATEGIES } from '../../playbook/model.ts'

const DAY_SECONDS = 86_400

export function playDefaults(values: ConfigValues): PlayDefaults {
  const python = values.read('interpreter_python', toWord, 'PYTHON_INTERPRETER')
  return {
    gathering: values.readIfUsable('gathering', toChoice(GATHERINGS)),
    factCache: values.readIfUsable('fact_caching', (setting) => factCacheOf(setting, values), 'CACHE_PLUGIN'),
    injectsFacts: values.readIfUsable('inject_facts_as_vars', toBoolean, 'INJECT_FACT_VARS'),
    strategy: values.readIfUsable('strategy', toStrategy),
    forceHandlers: values.readIfUsable('force_handlers', toBoolean),
    anyErrorsFatal: values.readIfUsable('any_errors_fatal', toBoolean),
    needsHandlers: values.readIfUsable('error_on_missing_handler', toBoolean),
    noLog: values.readIfUsable('no_log', toBoolean),
    taskTimeout: values.readIfUsable('task_timeout', toCount(0)),
    poll: values.readIfUsable('poll_interval', toCount(0)),
    becomeUser: values.read(
      'sudo_become_plugin.user privilege_escalation.become_user',
      toWord,
      'SUDO_USER BECOME_USER',
    ),
    variables: {
      ansible_python_interpreter: python?.startsWith('auto') ? undefined : python,
      ansible_async_dir: values.read('async_dir', toWord),
      ansible_managed: values.readIfUsable('ansible_managed', toNotice),
    },
  }
}

function factCacheOf(setting: Setting, values: ConfigValues): PlayDefaults['factCache'] {
  if (toChoice(['memory', 'jsonfile'])(setting) === 'memory') return undefined
  const folder = values.read('fact_caching_connection', toPath, 'CACHE_PLUGIN_CONNECTION')
  if (!folder) throw invalidInventory('the cache has no folder.', 'Name one in fact_caching_connection.')
  return {
    folder,
    prefix: values.read('fact_caching_prefix', toWord, 'CACHE_PLUGIN_PREFIX') ?? '',
    seconds: values.readIfUsable('fact_caching_timeout', toCount(0), 'CACHE_PLUGIN_TIMEOUT') ?? DAY_SECONDS,
  }
}

/** Mitogen's strategies are Ansible's own, made faster. */
function toStrategy(setting: Setting): string {
  return toChoice(STRATEGIES)({ ...setting, text: toWord(setting).replace(/^mitogen_/, '') })
}

function toNotice(setting: Setting): string {
  const notice = toWord(setting)
  if (/%[A-Za-z]|\{uid\}/.test(notice))
    throw invalidInventory("a template's date and owner cannot be filled in.", 'Leave out `{uid}` and the `%` fields.')
  return notice.replaceAll('{file}', '{{ template_path }}').replaceAll('{host}', hostname())
}
