# SPDX-License-Identifier: GPL-2.0-or-later
# frozen_string_literal: true

require "yaml"

module Resplan
  # What the site's OnDemand calls things: its settings for resplan, and its clusters.d.
  class Site
    class Mistake < StandardError; end

    SETTINGS = "/etc/ood/config/resplan.yml"
    CLUSTERS = "/etc/ood/config/clusters.d"
    POLICY = "resplan.yaml"

    # By field, resplan's value for each of the site's.
    attr_reader :aliases

    def initialize
      path = ENV.fetch("RESPLAN_SETTINGS", SETTINGS)
      settings = checked(read(path), path)
      @live = settings["live"] == true
      @aliases = settings["aliases"].to_h.transform_values do |values|
        values.to_h { |own, ours| [own.to_s, ours.to_s] }
      end
    end

    def live?
      @live
    end

    # The fields as pairs in resplan's terms, and the environment to run it in.
    def translate(fields)
      pairs = fields.map { |key, value| [key.to_s, value.to_s] }
      job = job_of(pairs.to_h["cluster"])
      pairs = pairs.map do |key, value|
        [key, aliases.dig(key, value) || (key == "cluster" ? name_of(job, value) : value)]
      end
      [pairs, environment(job)]
    end

    private

    def read(path)
      return {} unless File.exist?(path)

      YAML.safe_load(File.read(path, encoding: "bom|utf-8"), aliases: true, filename: path) || {}
    end

    def checked(settings, path)
      good = settings.is_a?(Hash) && settings.all? do |key, value|
        next [true, false].include?(value) if key == "live"

        key == "aliases" && value.is_a?(Hash) && value.values.all?(Hash)
      end
      return settings if good

      raise Mistake, "#{path} may have only live: true or false, and aliases: {FIELD: {OWN: VALUE}}"
    end

    # The `job` of that cluster's file, or an empty one.
    def job_of(id)
      folder = ENV.fetch("OOD_CLUSTERS", CLUSTERS)
      file = Dir.glob("*.{yml,yaml}", base: folder).find { |name| File.basename(name, ".*") == id }
      (file && read(File.join(folder, file)).dig("v2", "job")) || {}
    end

    def conf_of(job)
      job["conf"] if File.file?(job["conf"].to_s)
    end

    # A blank is the cluster that slurm.conf names.
    def name_of(job, id)
      job["cluster"]&.to_s || (conf_of(job) ? "" : id)
    end

    def environment(job)
      conf = conf_of(job)
      { "SLURM_CONF" => conf, "RESPLAN_POLICY" => conf && shared_policy(conf),
        "PATH" => job["bin"] && "#{job['bin']}:#{ENV.fetch('PATH', '')}" }.compact
    end

    # The policy beside the host's own slurm.conf, for a cluster that has none beside its own.
    def shared_policy(conf)
      return if ENV.key?("RESPLAN_POLICY") || File.exist?(File.join(File.dirname(conf), POLICY))

      path = File.join(File.dirname(ENV.fetch("SLURM_CONF", "/etc/slurm/slurm.conf")), POLICY)
      path if File.exist?(path)
    end
  end
end
