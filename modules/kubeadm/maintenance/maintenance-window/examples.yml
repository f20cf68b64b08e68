- name: Work only in the nights of the weekend
  maintenance_window:
    window: sat,sun 22:00-04:00 Europe/Berlin
