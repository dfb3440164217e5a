# SPDX-License-Identifier: GPL-2.0-or-later
# frozen_string_literal: true

require "json"
require "timeout"

module Resplan
  # Runs `resplan form`, without a shell and within a time limit.
  module Command
    class Failure < StandardError; end

    SECONDS = 2
    OUTPUT_BYTES = 1 << 20
    # A link that `make install-ondemand` leaves, since a web server's PATH is short.
    INSTALLED = File.expand_path("../../bin/resplan", __dir__)

    class << self
      # The parsed answer. If resplan is missing, slow or broken, logs why and returns nil.
      def form(fields)
        # No argument can hold a NUL. With this in its place, resplan names the field.
        words = fields.map { |key, value| "#{key}=#{value}".scrub.tr("\0", "\uFFFD") }
        checked(JSON.parse(output([program, "form", "--", *words])))
      rescue StandardError => e
        warn "resplan: no preview: #{e.message.scrub[0, 500].dump}"
        nil
      end

      private

      def program
        ENV.fetch("RESPLAN_COMMAND") { File.executable?(INSTALLED) ? INSTALLED : "resplan" }
      end

      def checked(answer)
        raise Failure, "#{program} gave no answer for a form" unless answer["display"].is_a?(Hash)
        raise Failure, answer.dig("notes", 0, "text") if answer["status"] == "error"

        answer
      end

      def output(argv)
        IO.pipe do |reader, writer|
          pid = Process.spawn(*argv, in: File::NULL, out: writer, pgroup: true)
          writer.close
          Timeout.timeout(SECONDS, Failure, "#{program} took over #{SECONDS} s") do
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
