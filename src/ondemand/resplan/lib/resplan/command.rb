# SPDX-License-Identifier: GPL-2.0-or-later
# frozen_string_literal: true

require "json"
require "timeout"
require_relative "site"

module Resplan
  # Runs `resplan form`, without a shell and within a time limit.
  module Command
    class Failure < StandardError; end

    SECONDS = 2
    LIVE_SECONDS = 10
    OUTPUT_BYTES = 1 << 20
    # A link that `make install-ondemand` leaves, since a web server's PATH is short.
    INSTALLED = File.expand_path("../../bin/resplan", __dir__)

    class << self
      # The parsed answer. If resplan is missing, slow or broken, logs why and returns nil.
      def form(fields)
        answer_for(fields, launching: false)
      end

      # The same, but this may ask the controller, if the site has switched that on.
      def form_at_launch(fields)
        answer_for(fields, launching: true)
      end

      private

      def answer_for(fields, launching:)
        site = Site.new
        pairs, env = site.translate(fields)
        answer = (ask(pairs, env, live: true) if launching && site.live?) || ask(pairs, env)
        answer && site.aliases.any? ? answer.merge("aliases" => site.aliases) : answer
      rescue StandardError => e
        log(e)
      end

      def ask(pairs, env, live: false)
        # No argument can hold a NUL. With this in its place, resplan names the field.
        words = pairs.map { |pair| pair.join("=").scrub.tr("\0", "\uFFFD") }
        argv = [env, program, "form", *("--live" if live), "--", *words]
        checked(JSON.parse(output(argv, live ? LIVE_SECONDS : SECONDS)), pairs.to_h)
      rescue StandardError => e
        log(e)
      end

      def log(error)
        warn "resplan: no preview: #{error.message.scrub[0, 500].dump}"
        nil
      end

      def program
        ENV.fetch("RESPLAN_COMMAND") { File.executable?(INSTALLED) ? INSTALLED : "resplan" }
      end

      def checked(answer, fields)
        raise Failure, "#{program} gave no answer for a form" unless answer["display"].is_a?(Hash)
        raise Failure, answer.dig("notes", 0, "text") if answer["status"] == "error"

        # Its queues and features are another site's, and Slurm would refuse them.
        if !answer["policy"] && !["", "any"].include?(fields["node_type"].to_s)
          raise Failure, "a node type needs the site's policy, which is not on this host"
        end

        answer
      end

      def output(argv, seconds)
        IO.pipe do |reader, writer|
          pid = Process.spawn(*argv, in: File::NULL, out: writer, pgroup: true)
          writer.close
          Timeout.timeout(seconds, Failure, "#{program} took over #{seconds} s") do
            reader.read(OUTPUT_BYTES).to_s
          end
        ensure
          finish(pid) if pid
        end
      end

      # Never waits: a process that is stuck on a file server cannot even be killed.
      def finish(pid)
        Process.kill("KILL", -pid)
      rescue Errno::ESRCH
        nil
      ensure
        Process.detach(pid)
      end
    end
  end
end
