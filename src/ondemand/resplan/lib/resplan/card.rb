# SPDX-License-Identifier: GPL-2.0-or-later
# frozen_string_literal: true

require "fileutils"

module Resplan
  # The explanation on a session's card: Markdown in its staged folder, which info.md.erb includes.
  module Card
    FILE = "resplan.md"

    class << self
      # A card that cannot be written does not stop the job. This runs before OnDemand makes the
      # folders, whose mode is all that keeps the session's output from other users.
      def write(staged_root, display)
        FileUtils.mkdir_p(staged_root, mode: 0o700)
        File.write(File.join(staged_root, FILE), markdown(display))
      rescue SystemCallError => e
        warn "resplan: no session card: #{e.message}"
      end

      private

      def markdown(display)
        figures = display["figures"].map do |figure|
          "- #{text(figure['label'])}: **#{text(figure['value'])}**\n"
        end
        messages = display["messages"].map { |message| "\n#{text(message['text'])}\n" }
        "**#{text(display['title'])}**\n\n#{figures.join}#{messages.join}"
      end

      # A character reference means nothing to Markdown, and is text in HTML.
      def text(string)
        string.gsub(/[^A-Za-z0-9 ,-]/) { |character| "&##{character.ord};" }
      end
    end
  end
end
