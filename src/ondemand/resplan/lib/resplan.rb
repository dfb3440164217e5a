# SPDX-License-Identifier: GPL-2.0-or-later
# frozen_string_literal: true

require_relative "resplan/card"
require_relative "resplan/command"

# What an Open OnDemand app's templates call. Every rule is in `resplan form`; see docs/ondemand.md.
module Resplan
  # Raised at Launch. OnDemand shows the form again, with the message.
  class Refusal < StandardError; end

  LIMITS_SECONDS = 10

  @limits = {}

  class << self
    # sbatch's arguments for the fields, or nil if resplan cannot answer: the app then uses its own.
    # Leaves the explanation in `staged_root`, unless that is nil, for the session card.
    def launch(staged_root, fields)
      answer = Command.form(fields)
      return unless answer

      display = answer.fetch("display")
      raise Refusal, refusal(display) if %w[refused invalid].include?(answer["status"])

      Card.write(staged_root, display) if staged_root
      answer["native"]
    end

    # The widest limits of those clusters, by field: { "cores" => { "min" => 1, "max" => 94 } }.
    # Empty if resplan knows none of them. The dashboard renders a form several times for one page,
    # so the result is kept for a moment, and a slow resplan is waited for only once.
    def limits(*clusters)
      time, limits = @limits[clusters]
      return limits if time && now - time < LIMITS_SECONDS

      limits = limits_of_each(clusters).reduce({}) { |widest, each| widen(widest, each) }
      @limits[clusters] = [now, limits]
      limits
    end

    private

    def refusal(display)
      ["#{display['title']}.", *display["messages"].map { |message| message["text"] }].join("\n")
    end

    def limits_of_each(clusters)
      calls = clusters.map { |cluster| Thread.new { Command.form(cluster: cluster) } }
      calls.filter_map { |call| call.value&.fetch("limits", nil) }
    end

    def widen(one, other)
      one.merge(other) do |key, first, second|
        next widen(first, second) if first.is_a?(Hash)
        next first | second if key == "options"

        first && second && [first, second].public_send(key == "min" ? :min : :max)
      end
    end

    def now
      Process.clock_gettime(Process::CLOCK_MONOTONIC)
    end
  end
end
