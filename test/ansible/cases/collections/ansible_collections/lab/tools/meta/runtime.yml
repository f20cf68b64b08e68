requires_ansible: '>=2.15'
plugin_routing:
  modules:
    yell: { redirect: lab.tools.shout }
  module_utils:
    former: { redirect: lab.tools.deep.voice }
