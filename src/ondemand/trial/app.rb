# SPDX-License-Identifier: GPL-2.0-or-later
# frozen_string_literal: true

require "erb"
require "json"
require "ostruct"
require "pathname"
require "yaml"

module Trial
  # An app's folder, whose templates are rendered with the bindings that OnDemand gives them.
  class App
    OPTIONS = {
      "auto_cores" => "--ntasks=%s", "auto_queues" => "--partition=%s",
      "bc_queue" => "--partition=%s", "bc_num_hours" => "--time=%s:00:00",
      "auto_qos" => "--qos=%s", "auto_accounts" => "--account=%s",
      "auto_groups" => "--account=%s", "bc_account" => "--account=%s"
    }.freeze

    def initialize(root)
      @root = Pathname.new(root).expand_path
    end

    def manifest
      YAML.safe_load(@root.join("manifest.yml").read)
    end

    # When its form was last written.
    def edited
      @root.join("form.yml.erb").ctime
    end

    # Each field's options by its id, in the form's order. The cluster comes first.
    def fields
      form = YAML.safe_load(render("form.yml.erb", {}))
      own = form.fetch("form").to_h { |id| [id, form.dig("attributes", id) || {}] }
      { "cluster" => cluster_field(Array(form["cluster"])) }.merge(own)
    end

    # sbatch's arguments: OnDemand's own, then `native`, which replaces its -N.
    # Raises whatever the template does.
    def native(values, staged_root)
      text = render("submit.yml.erb", values.merge("staged_root" => staged_root))
      own = OPTIONS.filter_map do |id, option|
        option % values[id] unless values[id].to_s.empty?
      end
      slots = (values["bc_num_nodes"] || values["bc_num_slots"])&.then { |count| ["-N", count] }
      own + Array(YAML.safe_load(text).dig("script", "native") || slots)
    end

    # The Markdown of the session card.
    def info(staged_root)
      render("info.md.erb", "staged_root" => staged_root)
    end

    private

    def cluster_field(ids)
      return { "widget" => "hidden_field", "value" => ids.first } if ids.one?

      { "widget" => "select", "label" => "Cluster", "options" => ids.map { [_1.capitalize, _1] } }
    end

    def render(name, values)
      template = ERB.new(@root.join(name).read, trim_mode: "-")
      template.filename = @root.join(name).to_s
      template.result(scope(values))
    end

    # In a method of its own, so that none of our variables hides a field.
    def scope(trial_values)
      OpenStruct.new(trial_values).instance_eval { binding } # rubocop:disable Style/OpenStructUse
    end
  end
end
